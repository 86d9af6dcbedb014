// Carries Wi-Fi and 802.15.4 frames through ns-3; see docs/reference/cosim-protocol.md.
#include <deque>
#include <iostream>
#include <unordered_map>

#include <ns3/core-module.h>
#include <ns3/lr-wpan-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>
#include <ns3/propagation-module.h>
#include <ns3/single-model-spectrum-channel.h>
#include <ns3/wifi-module.h>
#include <nlohmann/json.hpp>

using namespace ns3;
using json = nlohmann::json;

namespace {

// As in dwellsim/messages/radio.py and movement.py.
enum Type { WIFI, LOW_RATE, WIFI_5GHZ = 5 };
enum Kind { ARRIVED, LOST, UNSENT, JOINED, PARTED };
constexpr int NONE = -1, AWAY = -32768;

enum Input { MOVES, LOSSES, TOGGLES, ROUTES, FRAMES };  // in their order within an instant
const std::map<std::string, Input> INPUTS = {
    {"moves", MOVES}, {"losses", LOSSES}, {"toggles", TOGGLES}, {"routes", ROUTES},
    {"frames", FRAMES}};

constexpr int64_t WARM_UP = 2'000'000;  // microseconds before time 0, in which stations associate
constexpr int64_t GIVE_UP = 1'000'000;  // on a Wi-Fi frame, whose life in a queue is half that
constexpr double STOREY_M = 3, NOTHING_DBM = -300, LOW_RATE_SENSITIVITY_DBM = -106.58;

struct Place { int floor; double x, y; };
struct Move { int64_t start, end; Place from{AWAY}, to{AWAY}; };
struct Obstacle { int floor; double x0, y0, x1, y1, loss, growth; };
struct Band { double lossAtOneMetre, ghzAbove, floorFactor; };
constexpr Band LOW_BAND{40.05, 0, 1};
// In a mesh, each hop is a packet of its own to ns-3, which `sender` sends.
struct Frame { int64_t time, tag; int station, hub, tries, sender, hops; bool upward; };

struct Radio {
  int type, agent, channel, off = 0, hub = NONE, failures = 0;
  bool isHub, at5Ghz;  // Wi-Fi's type is WIFI in both bands
  bool meshed = false;
  int nextHop = NONE;
  size_t queue, furtherBytes = 0;
  double power, sensitivity, rate;
  Place place;
  Ptr<NetDevice> device;
  std::deque<uint64_t> waiting;  // 802.15.4 frames, by ns-3's packet id
  std::vector<float> gain;       // of the latest frame from each other radio
};

std::vector<Radio> radios;
std::vector<Obstacle> obstacles;
std::unordered_map<int, Move> moves;
std::map<uint64_t, Frame> frames;  // those under way, by ns-3's packet id, and so by age
std::map<Address, int> byAddress;
std::vector<std::tuple<int64_t, int, json>> inputs;  // time, place in an instant, row
json reports = json::array();
double exponent, shadowing[2];
uint64_t shadowKey;

int64_t Clock() { return std::max<int64_t>(Simulator::Now().GetMicroSeconds() - WARM_UP, 0); }

Place PlaceOf(int radio) {
  if (radios[radio].agent == NONE) return radios[radio].place;
  const Move& m = moves[radios[radio].agent];
  double share = Clock() < m.end ? double(Clock() - m.start) / (m.end - m.start) : 1;
  return {share < 0.5 ? m.from.floor : m.to.floor, m.from.x + (m.to.x - m.from.x) * share,
          m.from.y + (m.to.y - m.from.y) * share};
}

bool IsOn(int radio) { return !radios[radio].off && PlaceOf(radio).floor != AWAY; }

// Walls, floors and shadows, as in dwellsim/radio/propagation.py.

uint64_t Draw(uint64_t key, int64_t counter) {
  uint64_t bits = key + uint64_t(counter + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

double Through(const Band& band, int floor, double x0, double y0, double x1, double y1) {
  double loss = 0, dx = x1 - x0, dy = y1 - y0;
  for (const Obstacle& wall : obstacles) {
    double ax = wall.x0 - x0, ay = wall.y0 - y0, bx = wall.x1 - x0, by = wall.y1 - y0;
    double atStart = ax * by - ay * bx, atEnd = atStart + (bx - ax) * dy - (by - ay) * dx;
    bool straddles = (dx * ay > dy * ax) != (dx * by > dy * bx);
    if (wall.floor == floor && straddles && atStart * atEnd < -1e-12)
      loss += wall.loss * (1 + wall.growth * band.ghzAbove);
  }
  return loss;
}

int64_t Cell(Place p) {
  return (p.floor * (1LL << 20) + int64_t(floor(p.y / 2))) * (1LL << 20) + int64_t(floor(p.x / 2));
}

double BuildingLoss(const Band& band, Place a, Place b) {
  if (std::tie(b.floor, b.x, b.y) < std::tie(a.floor, a.x, a.y)) std::swap(a, b);
  double k = b.floor - a.floor, x = (a.x + b.x) / 2, y = (a.y + b.y) / 2;
  double loss = k == 0 ? Through(band, a.floor, a.x, a.y, b.x, b.y)
                       : 18.3 * pow(k, (k + 2) / (k + 1) - 0.46) * band.floorFactor +
                             Through(band, a.floor, a.x, a.y, x, y) +
                             Through(band, b.floor, x, y, b.x, b.y);
  if (shadowing[loss > 0] == 0) return loss;
  uint64_t key = Draw(Draw(shadowKey, std::min(Cell(a), Cell(b))), std::max(Cell(a), Cell(b)));
  double u = (Draw(key, 0) >> 11) * 0x1p-53, v = (Draw(key, 1) >> 11) * 0x1p-53;
  return loss + shadowing[loss > 0] * sqrt(-2 * log(1 - u)) * cos(2 * M_PI * v);
}

class Carried : public MobilityModel {
 public:
  int radio;
  Vector DoGetPosition() const override {
    Place p = PlaceOf(radio);
    return {p.x, p.y, p.floor == AWAY ? 0 : p.floor * STOREY_M};
  }
  void DoSetPosition(const Vector&) override {}
  Vector DoGetVelocity() const override { return {}; }
};

// In a busy mesh, an 802.15.4 radio of ns-3.37 is now and then left receiving no frame at all, and
// the next frame crashes the program. So it is put back to listening just before.
void EndStaleReception(int radio) {
  auto phy = StaticCast<LrWpanNetDevice>(radios[radio].device)->GetPhy();
  if (phy->m_trxState.Get() == IEEE_802_15_4_PHY_BUSY_RX && !phy->m_currentRxPacket.first)
    phy->ChangeTrxState(IEEE_802_15_4_PHY_RX_ON);
}

// ns-3's own models of distance and fading, and then the building.
class Building : public PropagationLossModel {
 public:
  Building(Band band, bool fading) : band(band) {
    auto distance = CreateObject<LogDistancePropagationLossModel>();
    distance->SetPathLossExponent(exponent);
    distance->SetReference(1, band.lossAtOneMetre);
    DoubleValue rayleigh(1);
    if (fading)
      distance->SetNext(CreateObjectWithAttributes<NakagamiPropagationLossModel>(
          "m0", rayleigh, "m1", rayleigh, "m2", rayleigh));
    open = distance;
  }
  double DoCalcRxPower(double dbm, Ptr<MobilityModel> a, Ptr<MobilityModel> b) const override {
    int from = StaticCast<Carried>(a)->radio, to = StaticCast<Carried>(b)->radio;
    if (radios[to].type == LOW_RATE) EndStaleReception(to);
    if (!IsOn(from) || !IsOn(to)) return NOTHING_DBM;
    double received = open->CalcRxPower(dbm, a, b) - BuildingLoss(band, PlaceOf(from), PlaceOf(to));
    radios[to].gain[from] = received - dbm;
    // The sensitivity of ns-3's 802.15.4 radio cannot be set, so a worse one is a further loss.
    double deafness = radios[to].sensitivity - LOW_RATE_SENSITIVITY_DBM;
    return radios[to].type == LOW_RATE ? received - deafness : received;
  }
  int64_t DoAssignStreams(int64_t) override { return 0; }

 private:
  Band band;
  Ptr<PropagationLossModel> open;
};

double Rssi(int from, int to) { return radios[from].power + radios[to].gain[from]; }

void Report(int kind, int radio, int other, int64_t tag, int tries, double rssi = NAN, int hops = 1) {
  reports.push_back({Clock(), kind, radio, other, tag, tries, rssi, hops});
}

void Close(uint64_t id, int kind, double rssi = NAN) {
  auto found = frames.find(id);
  if (found == frames.end()) return;
  const Frame& frame = found->second;
  Report(kind, frame.station, frame.hub, frame.tag, frame.tries, rssi, frame.hops);
  frames.erase(found);
}

void Link(int station, int hub) {
  int& own = radios[station].hub;
  if (own != hub && own != NONE) Report(PARTED, station, own, NONE, 0);
  if (own != hub && hub != NONE) Report(JOINED, station, hub, NONE, 0, Rssi(hub, station));
  own = hub;
}

void Arrived(int receiver, uint64_t id) {
  if (!frames.count(id)) return;
  const Frame& frame = frames[id];
  Close(id, ARRIVED, Rssi(receiver == frame.hub ? frame.station : frame.hub, receiver));
}

void Tried(Ptr<const Packet> packet) {
  if (frames.count(packet->GetUid())) frames[packet->GetUid()].tries++;
}

// ns-3.37 aborts if a station loses its beacons while it waits to be associated, since the timer of
// that wait runs on. So the timer is replaced, just before it is due, with one that looks first.
void GuardAssociation(Ptr<StaWifiMac> mac) {
  Time period = MilliSeconds(400), left = Simulator::GetDelayLeft(mac->m_assocRequestEvent);
  if (mac->m_assocRequestEvent.IsRunning() && left <= period) {
    mac->m_assocRequestEvent.Cancel();
    mac->m_assocRequestEvent = Simulator::Schedule(left, [mac] {
      if (mac->m_state == StaWifiMac::WAIT_ASSOC_RESP) mac->AssocRequestTimeout();
    });
  }
  Simulator::Schedule(period, &GuardAssociation, mac);
}

void InstallWifi(int number, Ptr<Node> node, Ptr<YansWifiChannel> channel) {
  Radio& radio = radios[number];
  YansWifiPhyHelper phy;
  phy.SetChannel(channel);
  phy.Set("TxPowerStart", DoubleValue(radio.power));
  phy.Set("TxPowerEnd", DoubleValue(radio.power));
  phy.Set("RxNoiseFigure", DoubleValue(radio.sensitivity + 89));
  phy.SetPreambleDetectionModel("ns3::ThresholdPreambleDetectionModel", "MinimumRssi",
                                DoubleValue(radio.sensitivity));
  WifiHelper wifi;
  wifi.SetStandard(radio.at5Ghz ? WIFI_STANDARD_80211a : WIFI_STANDARD_80211g);
  std::string family = radio.at5Ghz ? "OfdmRate" : "ErpOfdmRate";
  StringValue mode(family + std::to_string(int(radio.rate)) + "Mbps");
  if (radio.rate) wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager", "DataMode", mode);
  else wifi.SetRemoteStationManager("ns3::IdealWifiManager");
  WifiMacHelper mac;
  mac.SetType(radio.isHub ? "ns3::ApWifiMac" : "ns3::StaWifiMac", "Ssid", SsidValue(Ssid("dwellsim")),
              "ShortSlotTimeSupported", BooleanValue(false));
  auto device = DynamicCast<WifiNetDevice>(radio.device = wifi.Install(phy, mac, node).Get(0));
  byAddress[device->GetAddress()] = number;
  device->GetMac()->GetTxop()->GetWifiMacQueue()->SetMaxSize(QueueSize(PACKETS, radio.queue));
  device->SetReceiveCallback(NetDevice::ReceiveCallback(
      [number](Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t, const Address&) {
        Arrived(number, packet->GetUid());
        return true;
      }));
  device->GetPhy()->TraceConnectWithoutContext(
      "PhyTxBegin",
      Callback<void, Ptr<const Packet>, double>([](Ptr<const Packet> p, double) { Tried(p); }));
  if (radio.isHub) return;
  GuardAssociation(DynamicCast<StaWifiMac>(device->GetMac()));
  using OnLink = Callback<void, Mac48Address>;
  device->GetMac()->TraceConnectWithoutContext(
      "Assoc", OnLink([number](Mac48Address hub) { Link(number, byAddress[hub]); }));
  device->GetMac()->TraceConnectWithoutContext(
      "DeAssoc", OnLink([number](Mac48Address) { Link(number, NONE); }));
}

Mac16Address ShortAddress(int number) {
  uint8_t bytes[] = {uint8_t((number + 1) >> 8), uint8_t(number + 1)};
  Mac16Address address;
  address.CopyFrom(bytes);
  return address;
}

int BestHub(int station) {
  int best = NONE;
  double strongest = -INFINITY;
  for (size_t hub = 0; hub < radios.size(); hub++) {
    if (!radios[hub].isHub || radios[hub].type != LOW_RATE || radios[hub].meshed || !IsOn(hub)) continue;
    Place a = PlaceOf(hub), b = PlaceOf(station);
    double metres = std::hypot(a.x - b.x, a.y - b.y, (a.floor - b.floor) * STOREY_M);
    double dbm = radios[hub].power - 10 * exponent * log10(std::max(metres, 1.0)) -
                 BuildingLoss(LOW_BAND, a, b);
    if (dbm > strongest) best = hub, strongest = dbm;
  }
  return best;
}

void Confirmed(int number, McpsDataConfirmParams outcome) {
  Radio& radio = radios[number];
  Close(radio.waiting.front(), LOST);
  radio.waiting.pop_front();
  if (radio.isHub || radio.meshed) return;
  if (outcome.m_status == IEEE_802_15_4_SUCCESS) radio.failures = 0, Link(number, BestHub(number));
  if (outcome.m_status == IEEE_802_15_4_NO_ACK && ++radio.failures >= 3) Link(number, NONE);
}

void SendLowRate(int from, int to, Ptr<Packet> packet) {
  radios[from].waiting.push_back(packet->GetUid());
  McpsDataRequestParams request;
  request.m_srcAddrMode = request.m_dstAddrMode = SHORT_ADDR;
  request.m_dstAddr = ShortAddress(to);
  request.m_txOptions = TX_OPTION_ACK;
  DynamicCast<LrWpanNetDevice>(radios[from].device)->GetMac()->McpsDataRequest(request, packet);
}

// The radio on a station's route whose next hop is `above`. For NONE, that is the route's end.
int Below(int above, int station) {
  while (station != NONE && radios[station].nextHop != above) station = radios[station].nextHop;
  return station;
}

// One hop of a mesh, along the routes that dwellsim has sent.
void PassOn(int from, Frame frame, uint32_t size) {
  int to = frame.upward ? radios[from].nextHop : Below(from, frame.station);
  if (to == NONE || !IsOn(from) || radios[from].waiting.size() >= radios[from].queue)
    return Report(LOST, frame.station, frame.hub, frame.tag, frame.tries);
  auto packet = Create<Packet>(size);
  frame.sender = from, frame.hops++;
  frames[packet->GetUid()] = frame;
  SendLowRate(from, to, packet);
}

// A repeat after a lost acknowledgement is no longer among the frames, and so is not passed on.
void ReceivedLowRate(int number, McpsDataIndicationParams, Ptr<Packet> packet) {
  uint64_t id = packet->GetUid();
  if (!radios[number].meshed) return Arrived(number, id);
  if (!frames.count(id)) return;
  Frame frame = frames[id];
  if (frame.upward ? radios[number].isHub : number == frame.station)
    return Close(id, ARRIVED, Rssi(frame.sender, number));
  frames.erase(id);
  Simulator::ScheduleNow(&PassOn, number, frame, packet->GetSize());
}

void InstallLowRate(int number, Ptr<Node> node, Ptr<SpectrumChannel> channel) {
  auto device = CreateObject<LrWpanNetDevice>();
  radios[number].device = device;
  device->SetAddress(ShortAddress(number));
  device->SetChannel(channel);
  node->AddDevice(device);
  device->GetPhy()->SetMobility(node->GetObject<MobilityModel>());
  device->GetPhy()->SetTxPowerSpectralDensity(
      LrWpanSpectrumValueHelper().CreateTxPowerSpectralDensity(radios[number].power, 11));
  device->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(&Tried));
  device->GetMac()->SetMcpsDataConfirmCallback(MakeBoundCallback(&Confirmed, number));
  device->GetMac()->SetMcpsDataIndicationCallback(MakeBoundCallback(&ReceivedLowRate, number));
}

void Start(const json& request) {
  const json& settings = request["settings"];
  RngSeedManager::SetRun(request["seed"].get<uint64_t>() + 1);
  exponent = settings["exponent"], shadowKey = settings["shadow_key"];
  shadowing[0] = settings["shadowing_db"], shadowing[1] = settings["obstructed_shadowing_db"];
  for (const json& o : settings["obstacles"])
    obstacles.push_back({o["floor"], o["x0"], o["y0"], o["x1"], o["y1"], o["loss"], o["growth"]});
  auto building = CreateObject<Building>(LOW_BAND, settings["fading"].get<bool>());
  auto delay = CreateObject<ConstantSpeedPropagationDelayModel>();
  auto wifi = CreateObject<YansWifiChannel>();
  wifi->SetPropagationLossModel(building);
  wifi->SetPropagationDelayModel(delay);
  Ptr<YansWifiChannel> highWifi;  // made only if it is used, since it shifts ns-3's random streams
  auto lowRate = CreateObject<SingleModelSpectrumChannel>();
  lowRate->AddPropagationLossModel(building);
  lowRate->SetPropagationDelayModel(delay);
  radios.resize(settings["radios"].size());
  for (size_t number = 0; number < radios.size(); number++) {
    const json& r = settings["radios"][number];
    Radio& radio = radios[number];
    radio.type = r["type"], radio.agent = r["agent"], radio.isHub = r["hub"];
    radio.queue = r["queue"], radio.power = r["power"], radio.sensitivity = r["sensitivity"];
    radio.rate = r["rate"], radio.place = {r["floor"], r["x"], r["y"]};
    if ((radio.at5Ghz = radio.type == WIFI_5GHZ)) radio.type = WIFI;
    if (radio.at5Ghz && !highWifi) {
      const json& b = settings["band_5ghz"];
      Band band{b["loss_at_one_metre_db"], b["ghz_above"], b["floor_factor"]};
      highWifi = CreateObject<YansWifiChannel>();
      highWifi->SetPropagationLossModel(CreateObject<Building>(band, settings["fading"].get<bool>()));
      highWifi->SetPropagationDelayModel(delay);
    }
    if (radio.type != WIFI && radio.type != LOW_RATE) continue;
    radio.gain.resize(radios.size());
    auto node = CreateObject<Node>();
    auto mobility = CreateObject<Carried>();
    mobility->radio = number;
    node->AggregateObject(mobility);
    if (radio.type == WIFI) InstallWifi(number, node, radio.at5Ghz ? highWifi : wifi);
    else InstallLowRate(number, node, lowRate);
  }
  for (const json& mesh : settings["meshes"])
    for (int number : mesh["radios"]) {
      radios[number].meshed = true, radios[number].furtherBytes = mesh["further_bytes"];
      auto mac = DynamicCast<LrWpanNetDevice>(radios[number].device)->GetMac();
      mac->SetMacMaxFrameRetries(mesh["tries"].get<int>() - 1);
    }
}

// A station counts as associated once it has the hub's answer, and the hub only once that has been
// acknowledged. IEEE 802.11 (11.3.3) has the hub turn such a station away when it next sends, so
// that it tries again. ns-3.37 drops all its frames in silence for as long as it hears beacons.
void TurnAwayIfHalfAssociated(int station) {
  auto own = DynamicCast<WifiNetDevice>(radios[station].device)->GetMac();
  auto known = DynamicCast<WifiNetDevice>(radios[radios[station].hub].device)->GetRemoteStationManager();
  if (!known->IsAssociated(own->GetAddress()) && !known->IsWaitAssocTxOk(own->GetAddress()))
    DynamicCast<StaWifiMac>(own)->Disassociated(0);
}

void Offer(int station, int size, int64_t tag, bool upward) {
  if (!IsOn(station)) return Report(UNSENT, station, NONE, tag, 0);
  if (radios[station].meshed) {
    int hub = Below(NONE, station);
    Frame frame{Clock(), tag, station, radios[hub].isHub ? hub : NONE, 0, NONE, 0, upward};
    return PassOn(upward ? station : hub, frame, size + radios[station].furtherBytes);
  }
  bool wifi = radios[station].type == WIFI;
  if (wifi && radios[station].hub != NONE) TurnAwayIfHalfAssociated(station);
  int hub = wifi ? radios[station].hub : BestHub(station);
  if (hub == NONE && upward) Link(station, NONE);
  if (hub == NONE) return Report(LOST, station, NONE, tag, 0);
  int from = upward ? station : hub, to = upward ? hub : station;
  if (radios[from].waiting.size() >= radios[from].queue) return Report(LOST, station, hub, tag, 0);
  auto packet = Create<Packet>(size);
  frames[packet->GetUid()] = {Clock(), tag, station, hub, 0, from, 1, upward};
  if (wifi) radios[from].device->Send(packet, radios[to].device->GetAddress(), 0x88b5);
  else SendLowRate(from, to, packet);
}

void RunTo(Time time) {
  if (time <= Simulator::Now()) return;
  Simulator::Stop(time - Simulator::Now());
  Simulator::Run();
}

// Each input is applied between two runs, so that it cannot matter how time is cut into steps.
void Step(int64_t until) {
  std::stable_sort(inputs.begin(), inputs.end(), [](const auto& a, const auto& b) {
    return std::tie(std::get<0>(a), std::get<1>(a)) < std::tie(std::get<0>(b), std::get<1>(b));
  });
  for (const auto& [time, rank, r] : inputs) {
    if (time > 0 || rank == FRAMES) RunTo(MicroSeconds(WARM_UP + time));
    if (rank == MOVES) moves[r[1]] = {time, r[2], {r[3], r[4], r[5]}, {r[6], r[7], r[8]}};
    if (rank == LOSSES) obstacles[r[1].get<int>()].loss = r[2];
    if (rank == TOGGLES) radios[r[1]].off += r[2].get<int>();
    if (rank == ROUTES) radios[r[1]].nextHop = r[2];
    if (rank == FRAMES) Offer(r[1], r[2], r[3], r[4]);
  }
  inputs.clear();
  RunTo(MicroSeconds(WARM_UP + until) - NanoSeconds(1));
  for (auto next = frames.begin(); next != frames.end() && next->second.time + GIVE_UP < until;) {
    auto [id, frame] = *next++;
    if (radios[frame.station].type == WIFI) Close(id, LOST);
  }
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    json request = json::parse(line), answer = {{"next", nullptr}};
    if (request["op"] == "start") Start(request), answer["meshes"] = true;
    if (request["op"] == "update")
      for (const json& input : request["inputs"])
        for (const json& row : input["rows"])
          inputs.emplace_back(row[0], INPUTS.at(input["type"]), row);
    if (request["op"] == "step") {
      Step(request["time"]);
      answer["outputs"] = json::array({{{"type", "reports"}, {"rows", reports}}});
      reports = json::array();
    }
    std::cout << answer << std::endl;
    if (request["op"] == "finish") break;
  }
  std::_Exit(0);  // taking a large network apart would take longer than the run is waited for
}
