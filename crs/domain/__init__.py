"""The records that pass between stages, one module a subject. Import them from here.

Their fields are stored as JSON, so renaming one takes a migration in `crs/store/migrations/`.
"""

# ruff: noqa: F403
from crs.domain.build import *
from crs.domain.commit import *
from crs.domain.crash import *
from crs.domain.finding import *
from crs.domain.llm import *
from crs.domain.record import *
from crs.domain.run import *
from crs.domain.submission import *
