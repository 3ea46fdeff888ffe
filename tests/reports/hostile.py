"""What a hostile student might write. Each script sets `window.ran`; each address is `origin`."""

import base64

from .samples import code, markdown, plot, printed, raised, shown

RUN = "window.ran=1"
BREAKOUT = f'"\'></pre></title></style></div><img src=x onerror="{RUN}"><script>{RUN}</script>'


def texts(origin):
    return [
        BREAKOUT,
        f"<svg onload={RUN}><script>{RUN}</script></svg>",
        f'<iframe srcdoc="<script>parent.ran=1</script>" src="{origin}/frame"></iframe>',
        f"<details open ontoggle={RUN}><summary>x</summary></details>",
        f'<a href="javascript:{RUN}">a</a> [b](javascript:{RUN}) <javascript:{RUN}>',
        f'<a href="files/javascript:{RUN}">a</a> [b](files/javascript:{RUN}) [c]({origin}/link)',
        f'![a]({origin}/a.png) <img src="{origin}/b.png"> ![c](c.png) ![d](attachment:absent)',
        f'<form action="{origin}/form"><input id="essay" class="score" autofocus onfocus={RUN}>',
        '# essay\n\n<p id="essay" name="essay" class="nbgrader_cell full-credit">x</p>',
        '<div style="position:fixed;inset:0;background:red">x</div><style>*{display:none}</style>',
        f'<link rel="stylesheet" href="{origin}/s"><base href="{origin}/">'
        f'<meta http-equiv="refresh" content="0;url={origin}/away">',
        f'<table background="{origin}/t.png"><tr><td><video poster="{origin}/v.png">',
        rf"$\href{{javascript:{RUN}}}{{x}}$ $\style{{position:fixed}}{{x}}$ $\cssId{{essay}}{{x}}$",
        rf"$\text{{</math><img src=x onerror={RUN}>}}$ $\text{{&lt;img src=x onerror={RUN}&gt;}}$",
        rf'$\color{{" onmouseover="{RUN}}}{{x}} \hspace{{-999em}} \rule{{999em}}{{999em}}$',
        rf"<div>$\href{{javascript:{RUN}}}{{x}}$ \(\def\frac{{}}\)</div>",
        f"`$`<img src=x onerror={RUN}>`$` $`$<img src=x onerror={RUN}>`",
        f"<pre>\n\n<img src=x onerror={RUN}>\n\n</pre>\r\r<script>{RUN}</script>",
        f"```mermaid\n</pre><img src=x onerror={RUN}>\n```",
        f"<math><mtext><table><mglyph><style><img src=x onerror={RUN}>",
        f'<noscript><p title="</noscript><img src=x onerror={RUN}>">',
        f'<math href="javascript:{RUN}"><mspace width="9999em" height="9999em"/></math>',
        "<li><div><table><li></table></div></li></div></div></div></section></details></main>",
        "<li><div><math><mtext><li>x</li></mtext></math></div></li>",
        f'<div class="tex2jax_ignore mathjax_ignore" style="overflow:auto">{BREAKOUT}</div>',
        *("<!--", "<textarea>", "<plaintext>", "<table><tr><td>", "<b><div hidden=1>", '<a b="'),
    ]


def cells(origin):
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"><script>{RUN}</script>'
        f'<image href="{origin}/i.png"/><style>@import "{origin}/s";</style></svg>'
    )
    made = []
    for text in texts(origin):
        rich = [shown({mime: text}) for mime in ("text/html", "text/markdown", "text/latex")]
        plain = [printed(text), shown({"text/plain": text}), raised(text, text, [text])]
        made += [markdown(text), markdown(text) | {"cell_type": "raw"}, code(text, *rich, *plain)]
    sizes = {"width": BREAKOUT, "height": BREAKOUT, "alt": BREAKOUT}
    files = {"filenames": {"image/png": f"{origin}/f.png"}, "image/png": sizes, **sizes}
    attachments = {
        "a": {"image/png": BREAKOUT},
        "b": {BREAKOUT: plot()},
        "c": {"image/svg+xml": base64.b64encode(svg.encode()).decode()},
    }
    outputs = [
        shown({"application/javascript": RUN}),
        shown({"application/vnd.jupyter.widget-view+json": {"model_id": BREAKOUT}}),
        shown({"text/vnd.mermaid": BREAKOUT}),
        shown({"image/svg+xml": svg}) | {"svg_filename": f"{origin}/f.svg"},
        shown({"image/png": BREAKOUT, "image/jpeg": BREAKOUT}),
        shown({"image/png": plot()}, files),
        shown({"text/html": "<b>x</b>"}, {"text/html": {"isolated": True}}),
        shown({"text/plain": "1"}) | {"output_type": "execute_result", "execution_count": BREAKOUT},
    ]
    return [
        *made,
        code("x", *outputs) | {"execution_count": BREAKOUT},
        markdown("![](attachment:a) ![](attachment:b) ![](attachment:c)", attachments=attachments),
    ]
