from clausebook.cli import main

main()
