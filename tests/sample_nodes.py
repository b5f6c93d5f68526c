"""Plug-in nodes that count their computes."""

from dgsim.graph import Float, Float3, Node, Time


class Counting(Node):
    def __init__(self, graph):
        super().__init__(graph)
        self.computes = 0

    def compute(self, plug, context):
        self.computes += 1
        return self.result(plug, context)


class Add(Counting, type_name="testAdd"):
    """Adds two numbers, and passes a vector on."""

    first = Float("a", keyable=True, doc="A term.")
    second = Float("b", min=-1000, max=1000, doc="Another.")
    vector = Float3("v", doc="A vector.")
    total = Float("o", affected_by=[first, second], doc="Their sum.")
    out_vector = Float3("ov", affected_by=[vector], doc="The vector, reversed.")

    def result(self, plug, context):
        if plug.attribute is self.total:
            return context[self.first] + context[self.second]
        return context[self.vector][::-1]


class Sum(Counting, type_name="testSum"):
    """Adds the elements of an array."""

    terms = Float("i", array=True, doc="The terms.")
    total = Float("o", affected_by=[terms], doc="Their sum.")

    def result(self, plug, context):
        return sum(context[self.terms].values())


class Clock(Counting, type_name="testClock"):
    """A multiple of the time."""

    time = Time("t", follows_scene=True, doc="The time.")
    rate = Float("a", 1.0, doc="The factor.")
    total = Float("o", affected_by=[time, rate], doc="The product.")

    def result(self, plug, context):
        return context[self.time] * context[self.rate]


class Delay(Counting, type_name="testDelay"):
    """Reads its input one frame earlier, as a solver does."""

    time = Time("t", follows_scene=True, doc="The time.")
    signal = Float("a", doc="What is delayed.")
    total = Float("o", affected_by=[time], sampled=[signal], doc="The signal, a frame ago.")

    def result(self, plug, context):
        return context.at(context[self.time] - 1)[self.signal]


class Divide(Counting, type_name="testDivide"):
    """Fails when its input is 0."""

    divisor = Float("a", 1.0, doc="The divisor.")
    total = Float("o", affected_by=[divisor], doc="Its inverse.")

    def result(self, plug, context):
        return 1 / context[self.divisor]


def chain(graph, count):
    """Adders that each add 1 to the one before."""
    with graph.edit():
        nodes = [graph.create("testAdd") for _ in range(count)]
        for index, node in enumerate(nodes):
            node["b"] = 1
            if index:
                nodes[index - 1]["o"] >> node["a"]
    return nodes


def computes(nodes):
    return [node.computes for node in nodes]
