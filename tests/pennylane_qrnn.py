"""Xu et al.'s circuits on four wires, written out in PennyLane without the project's description of them."""

import pennylane as qml


def recurrent_gates(angles):
    """`angles` is [..., 16]."""
    rings = [(3, 0), (2, 3), (1, 2), (0, 1)], [(3, 2), (0, 3), (1, 0), (2, 1)]
    for start, ring in zip((0, 8), rings, strict=True):
        for wire in range(4):
            yield qml.RY(angles[..., start + wire], wire)
        for index, wires in enumerate(ring):
            yield qml.CRX(angles[..., start + 4 + index], wires)


def word_gates(angles):
    for layer, gate in enumerate((qml.RX, qml.RZ, qml.RX)):
        for index, wire in enumerate((2, 3)):
            yield gate(angles[..., 2 * layer + index], wire)


@qml.qnode(qml.device("default.qubit", wires=4), interface="torch", diff_method="backprop")
def z_means(angles):
    """`angles` is [batch, time, 16]."""
    for word in angles.unbind(1):
        list(recurrent_gates(word))
    return [qml.expval(qml.Z(wire)) for wire in range(4)]


@qml.qnode(qml.device("default.mixed", wires=4), interface="torch", diff_method="backprop")
def discarding_z_means(angles):
    """`angles` is [time, 22]."""
    for word in angles:
        for wire in (2, 3):
            qml.AmplitudeDamping(1.0, wire)
        list(word_gates(word[:6]))
        list(recurrent_gates(word[6:]))
    return [qml.expval(qml.Z(wire)) for wire in range(4)]
