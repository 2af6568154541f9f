// Opens the page when the extension is loaded, and whenever its button is clicked.

/** @returns {void} */
function openPage() {
  void chrome.tabs.create({ url: chrome.runtime.getURL("apply.html") });
}

chrome.runtime.onInstalled.addListener((details) => {
  // An update of the browser is no reason to interrupt anyone.
  if (details.reason === "install" || details.reason === "update") openPage();
});
chrome.action.onClicked.addListener(openPage);
