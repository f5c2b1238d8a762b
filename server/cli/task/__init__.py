"""The commands of `vigilo task`. They import nothing of the board, whose rules are the server's."""
