# Known differences, from `wireprobe accept`. Delete an entry to make it fail a run again.
format: 1
accepted:
  - id: value-7ea24147
    kind: value
    why: b counts from 2
    places:
      - probe: p0
        step: 1
        subject: '.n'
        seen:
          - {servers: [a], did: '1'}
          - {servers: [b], did: '2'}

  - id: whitespace-997bb88b
    kind: whitespace
    why: b counts from 2
    subject: JSON spacing
    seen:
      - {servers: [a], did: compact}
      - {servers: [b], did: spaced}
