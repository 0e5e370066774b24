"""The script that a child starts with. It loads `inside` without putting us on `sys.path`."""

import os
import sys

if __name__ == "__main__":
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    package = sys.modules["_slice_inside"] = type(sys)("_slice_inside")
    package.__path__ = [os.path.join(folder, "inside")]
    __import__("_slice_inside.main").main.main(sys.argv.pop(1))
    os._exit(0)  # Threads that the code left running must not keep us.
