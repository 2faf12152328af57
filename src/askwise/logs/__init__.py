"""Call logs: reading them, fitting a policy to them, and auditing it on others."""
