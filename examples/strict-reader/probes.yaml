# An item is published unless it says `public: false`, so a reader that misses the line leaks the item.
servers: readers.yaml
reference: strict
probes:
  - name: every-key
    steps:
      - then: shutdown
        send: |
          - name: handbook
            owner: docs
            public: true
          - name: salaries
            public: false
          - name: menu

  - name: duplicate-key
    steps:
      - then: shutdown
        send: |
          - name: menu
          - name: roadmap
            public: false
            public: true

  - name: no-for-false
    steps:
      - then: shutdown
        send: |
          - name: menu
          - name: contracts
            public: no

  - name: trailing-comment
    steps:
      - then: shutdown
        send: |
          - name: menu
          - name: launch
            public: false # until March
