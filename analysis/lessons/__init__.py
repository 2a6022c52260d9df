"""The lessons' figures. Each draws values that its notebook has computed."""
