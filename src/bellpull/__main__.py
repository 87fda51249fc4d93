import sys

from bellpull.connect.hooks.shortcut import has_nothing_to_do

if not has_nothing_to_do(sys.argv[1:]):
    from bellpull.cli.main import main

    main()
