from tilscape.cli.main import main

main()
