"""Where the student is and what they have chosen. Nothing here knows of Textual."""
