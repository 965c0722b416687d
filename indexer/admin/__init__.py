"""Operations that the terminal, the console and the crawler share."""
