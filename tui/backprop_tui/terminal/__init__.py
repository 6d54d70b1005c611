"""What real terminals need: few glyphs or colours, slow links, and sudden ends."""
