# The same readers, now refusing an item that has any other key than these.
lenient: {transport: stdio, run: /usr/bin/python3 -I -S lenient.py name owner public}
strict: {transport: stdio, run: /usr/bin/python3 -I strict.py name owner public}
