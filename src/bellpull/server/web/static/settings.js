// Lists the time zones, and offers the browser's while it differs from the setting or that is only the machine's.
{
  // A zone can have several names, such as Asia/Kolkata and Asia/Calcutta.
  const usualName = (timeZone) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  const offer = document.getElementById("zone-offer");

  const offerZone = () => {
    const setting = document.getElementById("zone");
    const differs = usualName(setting.value) !== usualName();
    const zone = differs ? usualName() : setting.value;
    offer.hidden = !differs && "confirmed" in setting.dataset;
    offer.querySelector("[name=timezone]").value = zone;
    offer.querySelector("span").textContent = differs
      ? `This browser is in ${zone}, but bellpull keeps time in ${setting.value}.`
      : `This browser is in ${zone}. Is that your time zone?`;
  };

  document.getElementById("zones").append(...Intl.supportedValuesOf("timeZone").map((name) => new Option(name)));
  offerZone();
  document.addEventListener("htmx:finally:request", offerZone);
}
