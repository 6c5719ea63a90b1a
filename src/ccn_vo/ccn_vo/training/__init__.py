"""Training the speed network on recordings and rendered drives."""
