# Your answer from lesson 1. Each check of it writes this file again.

