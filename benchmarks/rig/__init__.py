"""What speed.py measures with: a stand-in server, the rivals, and a meter for processes."""
