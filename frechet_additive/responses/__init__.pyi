from ._responses import Responses as Responses
