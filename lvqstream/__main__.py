from lvqstream.cli import main

main()
