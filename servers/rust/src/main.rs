//! The message queue on Tokio and serde_json. Usage: mq PORT CACHE_SIZE

use std::collections::{HashMap, VecDeque};
use std::error::Error;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{unbounded_channel, UnboundedSender};

type Client = UnboundedSender<String>;

fn write(client: &Client, message: impl std::fmt::Display) {
    // If the client has gone, its own reader notices.
    let _ = client.send(format!("{message}\r\n"));
}

#[derive(Default)]
struct Topic {
    subscribers: Vec<Client>,
    cache: VecDeque<Value>,
    next_index: usize,
}

impl Topic {
    fn subscribe(&mut self, client: &Client, request: &Value) {
        if !self.subscribers.iter().any(|other| other.same_channel(client)) {
            self.subscribers.push(client.clone());
        }
        if request["cache"] == false {
            return;
        }
        let last_seen = request["last_seen"].as_i64();
        self.cache.retain(|message| {
            let missed = message["index"].as_i64() > last_seen;
            if missed {
                write(client, message);
            }
            !missed || message["delivery"] == "all"
        });
    }

    fn unsubscribe(&mut self, client: &Client) {
        self.subscribers.retain(|other| !other.same_channel(client));
    }

    fn send(&mut self, mut message: Value, cache_size: usize) {
        let index = self.next_index;
        self.next_index += 1;
        message["index"] = index.into();
        if message["delivery"] == "one" && !self.subscribers.is_empty() {
            return write(&self.subscribers[index % self.subscribers.len()], message);
        }
        for subscriber in &self.subscribers {
            write(subscriber, &message);
        }
        if message["cache"] != false {
            self.cache.push_back(message);
        }
        if self.cache.len() > cache_size {
            self.cache.pop_front();
        }
    }
}

fn is_valid(request: &Value) -> bool {
    let (required, optional): (&[&str], &[&str]) = match request["command"].as_str() {
        Some("subscribe") => (&["command", "topic"], &["last_seen", "cache"]),
        Some("unsubscribe") => (&["command", "topic"], &[]),
        Some("send") => (&["command", "topic", "msg", "delivery"], &["cache"]),
        _ => return false,
    };
    let mut members = request.as_object().into_iter().flatten();
    required.iter().all(|key| request.get(key).is_some())
        && members.all(|(key, value)| match key.as_str() {
            key if !required.contains(&key) && !optional.contains(&key) => false,
            "last_seen" => value.is_i64(),
            "cache" => value.is_boolean(),
            "delivery" => value == "all" || value == "one",
            _ => value.is_string(),
        })
}

struct Queue {
    cache_size: usize,
    topics: HashMap<String, Topic>,
}

impl Queue {
    fn handle(&mut self, client: &Client, line: &[u8]) -> Result<(), &'static str> {
        let text = std::str::from_utf8(line).or(Err("Could not decode input as UTF-8"))?;
        let request: Value = serde_json::from_str(text).or(Err("Could not parse json"))?;
        if !is_valid(&request) {
            return Err("Malformed json message");
        }
        let topic = self.topics.entry(request["topic"].to_string()).or_default();
        match request["command"].as_str() {
            Some("subscribe") => topic.subscribe(client, &request),
            Some("unsubscribe") => topic.unsubscribe(client),
            _ => topic.send(request, self.cache_size),
        }
        Ok(())
    }
}

async fn serve(queue: Arc<Mutex<Queue>>, socket: TcpStream) {
    let _ = socket.set_nodelay(true);
    let (reader, mut writer) = socket.into_split();
    let (client, mut outbox) = unbounded_channel::<String>();
    tokio::spawn(async move {
        while let Some(line) = outbox.recv().await {
            writer.write_all(line.as_bytes()).await?;
        }
        writer.shutdown().await
    });

    let mut lines = BufReader::new(reader).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        match line.strip_suffix(b"\r").unwrap_or(&line) {
            b"" => continue,
            b"quit" => break,
            line => match queue.lock().unwrap().handle(&client, line) {
                Ok(()) => write(&client, r#"{"success":true}"#),
                Err(reason) => write(&client, format!(r#"{{"success":false,"reason":"{reason}"}}"#)),
            },
        }
    }
    for topic in queue.lock().unwrap().topics.values_mut() {
        topic.unsubscribe(&client);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, port, cache_size] = &arguments[..] else {
        return Err("usage: mq PORT CACHE_SIZE".into());
    };
    let queue = Arc::new(Mutex::new(Queue { cache_size: cache_size.parse()?, topics: HashMap::new() }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    runtime.block_on(async {
        let listener = TcpListener::bind(("127.0.0.1", port.parse()?)).await?;
        loop {
            let (socket, _) = listener.accept().await?;
            tokio::spawn(serve(queue.clone(), socket));
        }
    })
}
