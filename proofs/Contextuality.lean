import Contextuality.Encoder
import Contextuality.Reals
import Contextuality.Soundness
