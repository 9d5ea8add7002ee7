"""The records that pass between stages, one module a subject. Import them from here.

Their fields are stored as JSON, so renaming one takes a migration in `crs/store/migrations/`.
"""

# ruff: noqa: F403
from crs.model.build import *
from crs.model.commit import *
from crs.model.crash import *
from crs.model.finding import *
from crs.model.llm import *
from crs.model.record import *
from crs.model.run import *
from crs.model.submission import *
