# Known differences, from `wireprobe accept`. Delete an entry to make it fail a run again.
format: 2
accepted:
  - id: value-7ea24147
    why: b counts from 2
    subject: '.n'
    in: {other: [1, 2 on subscriber]}
    seen: [{servers: [a], did: '5'}, {servers: [b], did: '6'}]
    also:
      - subject: '.n'
        in: {p0: 1}
        seen: [{servers: [a], did: '1'}, {servers: [b], did: '2'}]

  - id: whitespace-997bb88b
    why: b counts from 2
    subject: JSON spacing
    in: everywhere
    seen: [{servers: [a], did: compact}, {servers: [b], did: spaced}]
