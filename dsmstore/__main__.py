from dsmstore.cli.app import main

main()
