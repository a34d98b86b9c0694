"""A simulated shop, and the incidents that are played out in it from a seed."""
