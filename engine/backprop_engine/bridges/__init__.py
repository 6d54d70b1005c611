"""The ways out to other tools, and in from them. A framework is imported only when it is used."""
