"""The ProviderActor, and a provider's health."""
