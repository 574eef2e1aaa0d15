"""References import these from here, or from `dtypes`."""

from opsrepo.verify.cases.stand_ins.ttk.utilities.dtypes import *  # noqa: F403
