"""Arrays in, arrays out: ONSE, image-label interrelation, their blend and the measures."""
