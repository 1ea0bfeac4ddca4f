"""python -m neuroct.phantoms.training {points,deconvolution,sac}"""

import argparse
import importlib

parser = argparse.ArgumentParser(description="Fit bundled models anew. Each fit is seeded, and overwrites its files.")
parser.add_argument("model", choices=["points", "deconvolution", "sac"])
importlib.import_module(f"neuroct.phantoms.training.{parser.parse_args().model}").main()
