"""``python -m frechet_additive`` is the command ``frechet-additive``."""

from .cli import main

if __name__ == "__main__":
    main()
