"""What two or more ccn_vo packages need."""
