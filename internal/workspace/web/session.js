// A session's pages are under a secret path. This remembers it where only this origin can read it,
// so that a plain address, such as / or /calls/ID, leads to the same page of the session.
{
  const home = new URL(document.baseURI).pathname;
  const known = localStorage.getItem('home');
  const { signedIn, signedOut } = document.currentScript.dataset;
  if (signedIn !== undefined && known !== home) {
    // Signing in has ended the earlier session, unless another port took away the cookie that names it.
    if (known) fetch(`${known}sign-out`, { method: 'POST', redirect: 'manual', keepalive: true });
    localStorage.clear();
    sessionStorage.clear();
    localStorage.setItem('home', home);
  } else if (signedOut !== undefined && known === home) {
    localStorage.clear();
    sessionStorage.clear();
  } else if (signedOut !== undefined && known) {
    location.replace(known + location.pathname.slice(home.length) + location.search + location.hash);
  }
}
