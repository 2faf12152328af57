from askwise.cli import main

main()
