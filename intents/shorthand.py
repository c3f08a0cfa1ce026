"""Short forms that people type for ordinary words. Only patterns and models see the long form: values stay as typed."""

_FORMS = """
    abt=about addr=address addrs=addresses autofmt=format b4=before b64=base64 bc=because bkp=backup bkup=backup
    brch=branch brnch=branch btwn=between chg=change chgd=changed chgs=changes chng=change chngs=changes cld=could
    clr=clear cmpr=compare cmprs=compress cmt=commit cmts=commits cnt=count cntr=container col=column cols=columns
    contribs=contributors coz=because cpy=copy ctr=container ctrs=containers cur=current curr=current cuz=because
    decomp=decompress defd=defined defn=definition del=delete dflt=default dl=downloads dls=downloads dlt=delete
    dwnld=download em=them 'em=them excl=excluding ext=extension extr=extract exts=extensions fldr=folder
    fldrs=folders fn=function fname=filename fnames=filenames fnd=find frm=from func=function gen=generate grp=group
    grps=groups hiddens=hidden hided=hidden hist=history iface=interface ifaces=interfaces img=image imgs=images
    incl=including inst=install instl=install lft=left lgst=largest ln=line lnk=link lns=lines lrg=large lst=list
    lvl=level lvls=levels mk=make modded=modified modificated=modified msg=message msgs=messages nbr=number num=number
    nums=numbers occ=occurrences ovr=overwrite pct=percent perm=permission pkg=package pkgs=packages ppl=people
    prev=previous prj=project proc=process procs=processes proj=project pw=password recurs=recursively recv=receive
    ren=rename repl=replace resp=response rmv=remove rnm=rename rstrt=restart rt=right sbox=sandbox sbx=sandbox
    sbxs=sandboxes scrnshots=screenshots shd=should shld=should shw=show smth=something srch=search stg=stage
    sth=something svc=service svcs=services sw=switch symlnk=symlink sys=system sz=size tbl=table tdy=today teh=the
    thats=that's thru=through tmrw=tomorrow trunc=truncate tz=timezone uninst=uninstall unstg=unstage ur=your
    util=usage val=value ver=version w=with w/=with w/in=within w/o=without wht=what wk=week wks=weeks wld=would
    wut=what xtract=extract yday=yesterday yest=yesterday yr=year yrs=years in2=into outta=from elder=older
    everythings=everything vid=video vids=videos forcely=forcefully noone=nobody
    arent=aren't arnt=aren't isnt=isn't wasnt=wasn't werent=weren't hasnt=hasn't havent=haven't hadnt=hadn't
    doesnt=doesn't didnt=didn't shouldnt=shouldn't wouldnt=wouldn't couldnt=couldn't
"""
SHORT_FORMS = {short: long for short, _, long in (form.partition("=") for form in _FORMS.split())}
