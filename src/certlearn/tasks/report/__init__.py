"""`report`: verify a saved certificate, and write it up for a reviewer."""
