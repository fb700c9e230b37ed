"""An LSTM in Keras, on any backend. Its state is a list of two arrays, and both count."""

import keras


class Lstm:
    def __init__(self, modes, width=4):
        keras.utils.set_random_seed(0)
        self.cell, self.head = keras.layers.LSTMCell(width), keras.layers.Dense(1)
        self.cell.build((1, 2 * modes))
        self.head.build((1, width))
        # Load your weights here.

    def initial_state(self):
        return self.cell.get_initial_state(batch_size=1)

    def step(self, token, state, position):
        output, state = self.cell(keras.ops.convert_to_tensor(token[None], "float32"), state)
        return self.head(output), state
