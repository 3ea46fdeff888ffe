from fitmark.cli import main

main()
