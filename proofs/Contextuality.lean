import Contextuality.Reals
import Contextuality.Soundness
