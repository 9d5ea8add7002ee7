from crs.cli.app import main

main()
