"""From the environment and `.env` to checked settings, and the set-up of logs."""
