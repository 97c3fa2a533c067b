"""Ctrl-C, threads and processes. A call that ignores them never ends, so each runs in a script with a time limit."""

import pytest


@pytest.mark.parametrize(
    "call",
    [
        "step(soup(4000, 25, 25), FOR_EVER)",
        "step(soup(200, 25, 25), FOR_EVER, threads=1)",
        "step(soup(50, 25, 25), FOR_EVER, 'WireWorld')",
        "step(soup(2100, 2100), FOR_EVER)",
        "step(soup(9, 30, 30), FOR_EVER, engine='gpu')",
        "Simulation(soup(99, 99)).animate(FOR_EVER)",
    ],
)
def test_ctrl_c_from_another_thread_stops_an_endless_call(run_script, call):
    # The timer's thread can run only if the GIL is free.
    script = f"""
        import signal, threading
        import numpy as np
        from teralife import Simulation, step

        FOR_EVER = 10**20
        def soup(*shape): return np.random.default_rng(1).integers(0, 2, shape, np.uint8)
        # A shell starts its background jobs with SIGINT ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
            {call}
        except KeyboardInterrupt:
            print("stopped", step([[1]]))
    """
    assert run_script(script) == "stopped [[0]]\n"


@pytest.mark.parametrize("options", ["size=1500", "size=300, engine='gpu'", "size='unbounded'"])
def test_ctrl_c_leaves_a_board_at_a_whole_generation(run_script, options):
    script = f"""
        import signal, threading
        from teralife import Simulation

        def look_and_stop(*_):
            if board.generation and board.population:
                raise KeyboardInterrupt
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()

        board, twin = Simulation(seed=1, {options}), Simulation(seed=1, {options})
        signal.signal(signal.SIGINT, look_and_stop)
        try:
            look_and_stop()
            board.advance(10**15)
        except KeyboardInterrupt:
            twin.advance(board.generation)
            print(twin.digest == board.digest, end=" ")
            twin.advance(33), board.advance(33)
            print(twin.digest == board.digest)
    """
    assert run_script(script) == "True True\n"


def test_threads_share_a_board_and_step_arrays_beside_an_endless_job(run_script):
    script = """
        import threading
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np
        from teralife import Simulation, step

        cells = np.random.default_rng(1).integers(0, 2, (600, 40, 40), np.uint8)
        threading.Thread(target=step, args=(cells, 10**20), daemon=True).start()
        shared, alone = Simulation(size=1200, seed=1), Simulation(size=1200, seed=1)
        alone.advance(12 * 40)

        def work(turn):
            shared.advance(40)
            engine = ["cpu", "gpu"][turn % 2]
            return shared.population > 0 and np.array_equal(step(cells, 5, engine=engine), step(cells, 5))

        with ThreadPoolExecutor(4) as pool:
            print(all(pool.map(work, range(12))), shared.digest == alone.digest)
    """
    assert run_script(script) == "True True\n"


def test_a_board_is_watched_and_forked_while_another_thread_advances_it(run_script):
    script = """
        import os, threading
        from teralife import Simulation

        board, seen = Simulation(size=900, seed=1), set()
        threading.Thread(target=board.advance, args=(10**20,), daemon=True).start()
        while len(seen) < 4:
            seen.add(board.generation)
        if os.fork() == 0:
            try:
                board.advance(5)
            except ValueError as error:
                assert "middle of another call" in str(error)
            os._exit(0)
        print(os.wait()[1])
    """
    assert run_script(script) == "0\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_processes_use_boards_after_the_parent_has_started_its_threads(run_script, method):
    script = """
        import multiprocessing, sys
        from teralife import Simulation, step

        inherited = Simulation(size=2100, seed=1, threads=2)
        inherited.advance(32)

        def work(sent):
            own = step(sent.to_numpy(), 32)
            sent.advance(32), inherited.advance(32)
            return sent, Simulation(own).digest, inherited.digest

        if __name__ == "__main__":
            step(inherited.to_numpy(), 32)
            with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
                sent, *digests = pool.apply(work, [inherited])
            inherited.advance(32)
            print(len({sent.digest, inherited.digest, *digests}), sent.generation)
    """
    assert run_script(script, method) == "1 64\n"


def test_a_forked_process_refuses_its_parents_gpu(run_script):
    script = """
        import os
        from teralife import Simulation, step

        board = Simulation(size=64, seed=1, engine="gpu", memory=10**9)
        if os.fork() == 0:
            for call in (board.advance, lambda: step([[1]], engine="gpu")):
                try:
                    call()
                except OSError as error:
                    print("forked" in str(error), end=" ")
            del board, call
            print(Simulation(size=2100).engine, end=" ", flush=True)
            os._exit(0)
        status = os.wait()[1]
        board.advance(3)
        print(status, board.generation)
    """
    assert run_script(script) == "True True cpu 0 3\n"


def test_no_driver_is_loaded_until_a_gpu_is_needed(run_script):
    script = """
        import numpy as np
        import teralife

        def has_driver(): return "libvulkan" in open("/proc/self/maps").read()
        teralife.step(np.zeros((4096, 4096), bool), 10), teralife.step(np.zeros((999, 25, 25), bool), 10)
        teralife.Simulation("acorn").advance(1000)
        print(has_driver(), end=" ")
        teralife.step([[1]], engine="gpu")
        print(has_driver())
    """
    assert run_script(script) == "False True\n"


def test_with_no_gpu_auto_works_and_asking_for_one_is_an_error(run_script):
    script = """
        import os
        os.environ.update(WGPU_BACKEND="vulkan", VK_DRIVER_FILES="none", VK_ICD_FILENAMES="none")
        import teralife

        print(teralife.Simulation(size=2100).engine)
        try:
            teralife.step([[1]], engine="gpu")
        except OSError as error:
            print(error)
    """
    assert run_script(script).startswith("cpu\nno GPU adapter was found")
