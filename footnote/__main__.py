from core.memory import restart_with_small_heap


def run() -> None:
    restart_with_small_heap()
    # Only now, so that nothing is imported twice.
    from footnote.cli.main import main

    main(prog_name="footnote")


if __name__ == "__main__":
    run()
