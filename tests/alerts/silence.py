async def nothing_more(tmux, phone):
    """Asks one more question. Its push must come next and alone, which shows that nothing else was due."""
    tmux.agent(name := f"sentinel-{len(phone.pushes)}", "run the tests")
    push = await phone.next()
    assert push.title == name, push.json
    assert phone.pushes[-1] is push
