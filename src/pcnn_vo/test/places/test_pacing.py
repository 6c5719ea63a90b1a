from pcnn_vo.places.pacing import Pacer


def test_endless_searching_takes_one_step_in_a_quarter_of_the_frames():
    busy, pacer = [], Pacer()

    def search():
        for _ in range(7):
            busy.append(frame)
            yield
        busy.append(frame)

    for frame in range(2000):  # noqa: B007
        pacer.step(search)
    assert len(set(busy)) == len(busy)
    assert 500 <= len(busy) <= 535
