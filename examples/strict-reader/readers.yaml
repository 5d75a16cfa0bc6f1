lenient: {transport: stdio, run: /usr/bin/python3 -I -S lenient.py}
strict: {transport: stdio, run: /usr/bin/python3 -I strict.py}
