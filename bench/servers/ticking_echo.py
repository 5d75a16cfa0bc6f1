"""Echoes lines beside a task that ticks every 100 ms, and says "bye" to a client that is idle for 5 s."""

import asyncio
import os


async def echo(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while line := await asyncio.wait_for(reader.readline(), 5):
            writer.write(line)
    except TimeoutError:
        writer.write(b"bye\n")
    writer.close()


async def main() -> None:
    async with await asyncio.start_server(echo, "127.0.0.1", int(os.environ["PORT"])):
        while True:
            await asyncio.sleep(0.1)


asyncio.run(main())
