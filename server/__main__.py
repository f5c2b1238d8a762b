from vigilo.cli import main

main()
