"""A rung's menu: the few models that its design rows put forward, and their masses."""
