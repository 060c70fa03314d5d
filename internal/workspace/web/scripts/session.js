// A session's pages are under a secret path. This remembers it where only this origin can read it,
// so that a plain address, such as / or /calls/ID, leads to the same page of the session.
{
  const WANTED_MS = 60 * 60 * 1000;
  const home = new URL(document.baseURI).pathname;
  const page = location.pathname.slice(home.length);
  const known = localStorage.getItem('home');
  const { signedIn, signedOut } = document.currentScript.dataset;
  const forgetAll = () => {
    localStorage.clear();
    sessionStorage.clear();
  };
  if (signedIn !== undefined && known !== home) {
    // Signing in has ended the earlier session, unless another port took away the cookie that names it.
    if (known) fetch(`${known}sign-out`, { method: 'POST', redirect: 'manual', keepalive: true });
    const wanted = JSON.parse(localStorage.getItem('wanted'));
    forgetAll();
    localStorage.setItem('home', home);
    if (wanted && Date.now() - wanted.at < WANTED_MS) location.replace(home + wanted.page);
  } else if (signedOut !== undefined && known && known !== home) {
    location.replace(known + page + location.search + location.hash);
  } else if (signedOut !== undefined) {
    forgetAll();
    // A person who followed a notice's link to a call is taken there once they have signed in.
    if (/^calls\/\w+$/.test(page)) localStorage.setItem('wanted', JSON.stringify({ page, at: Date.now() }));
  }
}
