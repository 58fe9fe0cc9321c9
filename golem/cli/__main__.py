from golem.cli.main import main

main()
