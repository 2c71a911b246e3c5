import sys

from knnviz.cli import main

sys.exit(main())
